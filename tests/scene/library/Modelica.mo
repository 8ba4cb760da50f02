package Modelica "Stands in for the standard library. omc knows a shape by the path of its class."
  package Mechanics
    package MultiBody
      record Turn
        Real T[3, 3];
      end Turn;

      package Visualizers
        package Advanced
          partial model Placed
            input Turn R = Turn(identity(3));
            input Real r[3] = zeros(3);
            input Real specularCoefficient = 0.5;
          end Placed;

          model Shape
            extends Placed;
            parameter String shapeType = "box";
            input Real color[3] = {255, 0, 0};
            input Real r_shape[3] = zeros(3);
            input Real lengthDirection[3] = {1, 0, 0};
            input Real widthDirection[3] = {0, 1, 0};
            input Real length = 0.1;
            input Real width = 0.1;
            input Real height = 0.1;
            input Real extra = 0;
          end Shape;

          model Vector
            extends Placed;
            type Quantity = enumeration(Force, Torque);
            input Real coordinates[3];
            input Integer color[3];
            parameter Quantity quantity = Quantity.Force;
            input Boolean headAtOrigin = false;
            input Boolean twoHeadedArrow = false;
          end Vector;
        end Advanced;
      end Visualizers;

      model Arm "Turns about z, with a red ball at its end and a force on that"
        parameter Real l = 1;
        parameter String part = "cone";
        input Real phi;
        Real r_0[3] = {0, 1.5, 0};
        Turn R(T = [cos(phi), sin(phi), 0; -sin(phi), cos(phi), 0; 0, 0, 1]);
      protected
        Visualizers.Advanced.Shape bar(R = R, r = r_0, length = l, color = {0, 0, 255});
        Visualizers.Advanced.Shape ball(shapeType = "sphere", R = R, r = r_0,
          r_shape = {l - 0.15, 0, 0}, length = 0.3, width = 0.3, height = 0.3);
        Visualizers.Advanced.Shape foot(shapeType = part, color = {90, 90, 90});
        Visualizers.Advanced.Vector pull(r = r_0 + l * R.T[1, :], coordinates = {0, 400, 0},
          headAtOrigin = true, color = {0, 120, 0});
      end Arm;
    end MultiBody;
  end Mechanics;
end Modelica;
