within OM2RT;
package Tables "Tables whose points and method are chosen at run time"
  type Method = enumeration(
      const "The parameter value",
      coefficient "The parameter value times the first input",
      step "The value of the latest point",
      linear "Straight lines",
      spline "A cubic spline with a continuous second derivative",
      monotone "A cubic spline that never overshoots") "How a table goes from point to point";
  type Extrapolation = enumeration(
      flat "The ends hold",
      linear "The tangents at the ends",
      periodic "The table repeats") "How a table goes on beyond its points";

  block Table1D "y = scale*f((u - shift)/stretch) + offset"
    parameter Real table[:, 2] = [0, 0; 1, 1] "Rows of u and y, with u rising";
    extends Internal.Table;
    Interfaces.RealInput u "Input"
      annotation (Placement(transformation(extent={{-140,-20},{-100,20}})));
  protected
    parameter Internal.Points points = Internal.Points(getInstanceName(), table, 0) "The own points";
  equation
    y = gain*Internal.lookUp(points, 1, data, Integer(method), Integer(extrapolation), 1, 0, 0,
      (u - shift)/stretch, 0) + offset;
    annotation (Icon(graphics={Line(points={{-70,-60},{-35,20},{5,50},{70,30}}, color={20,60,120},
      smooth=Smooth.Bezier)}), Documentation(info="<html>
<p>A curve through the rows of table, or through the points that a config's lookup gives it. Its
input and output have the units of their use.</p>
</html>"));
  end Table1D;

  block Table2D "y = scale*f((u1 - shift)/stretch, (u2 - shift2)/stretch2) + offset"
    parameter Real table[:, :] = [0, 0, 1; 0, 0, 0; 1, 0, 1]
      "u1 down the first column and u2 along the first row; if ragged, rows of u1, u2 and y";
    parameter Boolean ragged = false "Whether each u1 has its own points of u2"
      annotation (Evaluate=true);
    extends Internal.Table;
    parameter Extrapolation extrapolation2 = Extrapolation.flat "Beyond the points of u2";
    parameter Real shift2 = 0 "Is taken from u2";
    parameter Real stretch2 = 1 "Then divides u2";
    Interfaces.RealInput u1 "First input"
      annotation (Placement(transformation(extent={{-140,40},{-100,80}})));
    Interfaces.RealInput u2 "Second input"
      annotation (Placement(transformation(extent={{-140,-80},{-100,-40}})));
  protected
    parameter Internal.Points points = Internal.Points(getInstanceName(), table,
      if ragged then 2 else 1) "The own points";
  equation
    y = gain*Internal.lookUp(points, 2, data, Integer(method), Integer(extrapolation),
      Integer(extrapolation2), 0, 0, (u1 - shift)/stretch, (u2 - shift2)/stretch2) + offset;
    annotation (Icon(graphics={
      Line(points={{-70,-60},{-35,20},{5,50},{70,30}}, color={20,60,120}, smooth=Smooth.Bezier),
      Line(points={{-70,-60},{-25,-15},{15,5},{70,-10}}, color={20,60,120}, smooth=Smooth.Bezier)}),
      Documentation(info="<html>
<p>A surface through the cells of table, or through the points that a config's lookup gives it. Its
inputs and output have the units of their use.</p>
</html>"));
  end Table2D;

  package Internal "What the blocks are made of"
    partial block Settings "How a table is read"
      parameter Integer data(min=1) = 1 "The points in use: 1 for table, or those of a config";
      parameter Method method = Method.linear "From point to point";
      parameter Extrapolation extrapolation = Extrapolation.flat "Beyond the points";
      parameter Real value = 1 "The constant, or the coefficient";
      parameter Real scale = 1 "Multiplies the result";
      parameter Real offset = 0 "Is then added to it";
      parameter Real shift = 0 "Is taken from the input";
      parameter Real stretch = 1 "Then divides the input";
    end Settings;

    partial block Table "What both tables have"
      extends Settings;
      Interfaces.RealOutput y "Result"
        annotation (Placement(transformation(extent={{100,-10},{120,10}})));
    protected
      Real gain = noEvent(if method > Method.coefficient then scale else scale*value)
        "Multiplies what is looked up";
      annotation (Icon(graphics={
        Rectangle(extent={{-100,100},{100,-100}}, lineColor={20,60,120}, fillColor={255,255,255},
          fillPattern=FillPattern.Solid),
        Line(points={{-70,70},{-70,-60},{80,-60}}, color={150,150,150}),
        Text(extent={{-150,145},{150,105}}, textString="%name", textColor={20,60,120})}));
    end Table;

    class Points "The points of a table, with the slopes of its splines"
      extends ExternalObject;
      function constructor
        input String name;
        input Real cells[:, :];
        input Integer form "0: pairs, 1: a matrix, 2: triples";
        output Points points;
      external "C" points = OM2RT_table_open(name, cells, size(cells, 1), size(cells, 2), form);
      end constructor;
      function destructor
        input Points points;
      external "C" OM2RT_table_close(points);
      end destructor;
    end Points;

    partial function Query "A value or a partial derivative of a table"
      input Points points;
      input Integer inputs, data, method, extrapolation1, extrapolation2, order1, order2;
      input Real u1, u2;
    end Query;

    function lookUp "A value or a partial derivative, from the points in use"
      extends Query;
      output Real y;
    external "C" y = OM2RT_table_at(points, inputs, data, method, extrapolation1, extrapolation2,
      order1, order2, u1, u2);
      annotation (derivative(noDerivative=points) = lookUpRate);
    end lookUp;

    function lookUpRate "The derivative of lookUp, which can be differentiated in turn"
      extends Query;
      input Real der_u1, der_u2;
      output Real der_y;
    algorithm
      der_y := der_u1*lookUp(points, inputs, data, method, extrapolation1, extrapolation2,
        order1 + 1, order2, u1, u2) + der_u2*lookUp(points, inputs, data, method, extrapolation1,
        extrapolation2, order1, order2 + 1, u1, u2);
      annotation (Inline=true);
    end lookUpRate;
  end Internal;
end Tables;
