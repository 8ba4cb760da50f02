model ControlledCrab "The crane crab with a geared motor, and a controller that calms the load"
  extends crane_crab(hinge(q(start=0)));

  model Drive "A DC motor that moves the trolley through a gear and a wheel"
    connector Flange "The same as Modelica.Mechanics.Translational's"
      Real s(unit="m");
      flow Real f(unit="N");
    end Flange;

    parameter Real R(unit="Ohm") = 1 "Resistance";
    parameter Real L(unit="H") = 0.005 "Inductance";
    parameter Real k(unit="N.m/A") = 0.1 "Torque constant";
    parameter Real J(unit="kg.m2") = 1e-4 "Inertia of the rotor";
    parameter Real ratio(unit="rad/m") = 100 "Turn of the rotor for a metre of travel";
    input Real u(unit="V");
    Real i(unit="A", start=0, fixed=true);
    Real w(unit="rad/s");
    Flange flange;
  equation
    w = ratio*der(flange.s);
    L*der(i) = u - R*i - k*w;
    J*der(w) = k*i + flange.f/ratio;
  end Drive;

  parameter Real kp(unit="V/m") = 12 "Gain on the position";
  parameter Real ka(unit="V/rad") = 20 "Gain on the angle of the load";
  parameter Real uMax(unit="V") = 24;
  input Real xRef(unit="m", start=1, min=-2, max=2) "Where the trolley is to go";
  Drive motor(u=max(-uMax, min(uMax, kp*(xRef - x) - ka*phi)));
equation
  connect(motor.flange, drive.flange);
  annotation(experiment(StopTime=15));
end ControlledCrab;
