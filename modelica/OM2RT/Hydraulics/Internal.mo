within OM2RT.Hydraulics;
package Internal "What the components are made of"
  function root "The signed square root, but straight through zero"
    input Units.Pressure dp "Drop of pressure";
    input Units.Pressure dpLaminar "Drop below which it is straight";
    output Real y(unit="Pa(1/2)") "Root";
  algorithm
    y := dp/sqrt(sqrt(dp*dp + dpLaminar*dpLaminar));
    annotation (Inline=true);
  end root;

  function inlet "The drop of pressure that a check valve and a compensator leave to an edge"
    input Units.Pressure dp "Drop over all three";
    input Boolean check "Whether there is a check valve";
    input Boolean compensated "Whether there is a compensator";
    input Units.Pressure most "Drop that the compensator holds";
    output Units.Pressure y "Drop over the edge";
  algorithm
    y := if check then max(if compensated then min(dp, most) else dp, 0)
      elseif compensated then min(dp, most) else dp;
    annotation (Inline=true);
  end inlet;

  partial model Oil "The oil's properties"
    parameter Units.BulkModulus bulkModulus = 1e9 "Of the oil and its hoses together";
    parameter Units.Fraction air = 0.002 "Share of undissolved air at zero pressure";
  end Oil;

  model Draw "Takes a given flow"
    input Units.VolumeFlowRate q "Flow";
    Interfaces.HydraulicPort port "Where it is taken";
  equation
    port.q = q;
  end Draw;

  partial model TwoPort "A restriction in a line"
    extends Icons.Line;
    Units.Pressure dp = port_a.p - port_b.p "Drop of pressure";
    Units.VolumeFlowRate q "Flow from port_a to port_b";
    Interfaces.HydraulicPort port_a "Inlet"
      annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
    Interfaces.HydraulicPort port_b "Outlet"
      annotation (Placement(transformation(extent={{90,-10},{110,10}})));
  equation
    port_a.q = q;
    port_b.q = -q;
  end TwoPort;

  partial model Poppet "A valve that the pressure opens against a spring"
    extends TwoPort;
    parameter Units.Pressure pOpen(min=0) "Drop at which it begins to open";
    parameter Units.Pressure pRise(min=1) "Further drop that opens it fully";
    parameter Units.VolumeFlowRate qNominal(min=0) = 100*Units.lpm "Flow at pOpen + pRise";
    Units.Ratio opening = min(max((dp - pOpen)/pRise, 0), 1) "From 0 to 1";
  equation
    q = noEvent(if dp > pOpen then opening*qNominal*sqrt(dp/(pOpen + pRise)) else 0);
  end Poppet;

  partial model Pump "What both pumps have"
    extends Icons.Name;
    parameter Units.Displacement displacement = 60e-6 "Volume per revolution at full stroke";
    parameter Units.Conductance leakage = 3e-12 "Flow back per pressure";
    parameter Units.Fraction efficiency(min=0.5) = 0.92 "Mechanical, as a pump";
    input Units.ShaftSpeed w = der(flange.phi) "Speed" annotation (Dialog);
    Units.Ratio stroke "Share of the displacement in use";
    Units.Pressure dp = port_b.p - port_a.p "Rise of pressure";
    Units.VolumeFlowRate q "Flow from port_a to port_b";
    Units.Torque tau "Torque that it takes";
    Interfaces.RotationalFlange flange "Shaft"
      annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
    Interfaces.HydraulicPort port_a "Suction"
      annotation (Placement(transformation(extent={{-10,-110},{10,-90}})));
    Interfaces.HydraulicPort port_b "Delivery"
      annotation (Placement(transformation(extent={{-10,90},{10,110}})));
  protected
    Units.Torque ideal = stroke*displacement/(2*Units.pi)*dp "Torque before losses";
  equation
    q = stroke*displacement/(2*Units.pi)*w - leakage*dp;
    tau = ideal + (1/efficiency - 1)*abs(ideal)*min(max(w/10, -1), 1);
    flange.tau = tau;
    port_a.q = q;
    port_b.q = -q;
    annotation (Icon(graphics={Line(points={{0,-100},{0,100}}, color={190,50,30}),
      Rectangle(extent={{-100,8},{0,-8}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
      Ellipse(extent={{-60,60},{60,-60}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
      Polygon(points={{-18,28},{18,28},{0,60}}, fillPattern=FillPattern.Solid)}));
  end Pump;

  partial model Piston "What a cylinder has beside its oil"
    extends Icons.Name;
    parameter Units.Distance bore = 0.1 "Diameter of the piston";
    parameter Units.Distance rod = 0.05 "Diameter of the rod";
    parameter Units.Distance stroke = 0.5 "Travel between the end stops";
    parameter Units.Length length = 0 "Distance between the flanges when it is fully in";
    parameter Integer count(min=1) = 1 "Number of equal cylinders side by side";
    parameter Units.Mass m = 1000 "Least mass that the rod moves, which sizes stops and grip";
    parameter Units.Force friction(min=0) = 0.5*Units.bar*areaA "Of the seals, without load";
    parameter Units.Fraction loadFriction = 0.01 "Further friction, as a share of the oil's force";
    parameter Units.Damping damping(min=0) = 10*Units.bar*areaA "Viscous friction";
    parameter Units.Stiffness stopStiffness(min=0) = 1e5*m "Of each end stop";
    parameter Units.Damping stopDamping(min=0) = 400*m "Of each end stop";
    parameter Units.Conductance leakage = 0 "Flow past the piston per pressure";
    final parameter Units.Area areaA = count*Units.pi/4*bore^2 "On the piston's side, of all";
    final parameter Units.Area areaB = areaA - count*Units.pi/4*rod^2 "On the rod's side, of all";
    Units.Position x = flange_b.s - flange_a.s - length "How far the rod is out";
    input Units.Velocity v = der(x) "Speed of the rod; on a mechanism's flange, give NAME.v"
      annotation (Dialog);
    Units.Pressure p[2] = {A.p, B.p} "Pressures on the piston's side and on the rod's";
    Units.Force f "Force that pushes the flanges apart";
    Units.Force fFriction "Of the seals, against moving out";
    Units.Force fStop "Of the end stops, against moving out";
    Units.Volume volumeA = areaA*min(max(x, 0), stroke) "Swept on the piston's side";
    Units.Volume volumeB = areaB*min(max(stroke - x, 0), stroke) "Swept on the rod's side";
    Interfaces.TranslationalFlange flange_a "Barrel"
      annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
    Interfaces.TranslationalFlange flange_b "Rod"
      annotation (Placement(transformation(extent={{90,-10},{110,10}})));
    Interfaces.HydraulicPort A "Piston's side, which pushes the rod out"
      annotation (Placement(transformation(extent={{-70,-110},{-50,-90}})));
    Interfaces.HydraulicPort B "Rod's side"
      annotation (Placement(transformation(extent={{30,-110},{50,-90}})));
  protected
    Units.VolumeFlowRate qA = areaA*v + leakage*(A.p - B.p) "Flow that the piston takes at A";
    Units.VolumeFlowRate qB = -areaB*v - leakage*(A.p - B.p) "Flow that the piston takes at B";
    Units.Force fOil = areaA*A.p - areaB*B.p "Of the pressures";
    Units.Force limit = friction + loadFriction*abs(fOil) "At which the seals slip";
    Units.Force dry = min(max(held + 200*m*v, -limit), limit) "Dry friction";
    Units.Force held(start=0, fixed=true, nominal=1e3) "Force in the seals' spring";
    Units.Force spring = stopStiffness*(max(x - stroke, 0) + min(x, 0)) "Of the stops' springs";
  equation
    assert(rod < bore, "The rod must be thinner than the bore.");
    der(held) = 100*(dry - held);
    fFriction = dry + damping*v;
    fStop = spring + min(max(stopDamping*v, -abs(spring)), abs(spring));
    f = fOil - fFriction - fStop;
    flange_a.f = f;
    flange_b.f = -f;
    annotation (Icon(graphics={Line(points={{-100,0},{-80,0}}),
      Line(points={{-60,-100},{-60,-40}}, color={190,50,30}),
      Line(points={{40,-100},{40,-40}}, color={190,50,30}),
      Rectangle(extent={{-80,40},{60,-40}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
      Polygon(points={{-30,40},{-15,40},{-15,8},{100,8},{100,-8},{-15,-8},{-15,-40},{-30,-40}},
        fillColor={190,190,190}, fillPattern=FillPattern.Solid)}));
  end Piston;
end Internal;
