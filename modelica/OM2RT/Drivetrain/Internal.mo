within OM2RT.Drivetrain;
package Internal "What the components are made of"
  model Grip "Dry friction without events: a spring with a damper, in series with a slider"
    parameter Boolean present = true "If false, it has no torque and no state"
      annotation (Evaluate=true);
    parameter Units.Rate rate = 400 "Damping over inertia";
    input Units.Inertia J "Inertia of the slipping motion";
    input Units.AngularVelocity w "Speed of slipping";
    input Units.Torque limit "Torque at which it slips";
    Units.Torque tau "Torque against the slipping";
    Units.Torque held(start=0, fixed=present, nominal=100) "Torque in the spring";
  equation
    if present then
      tau = min(max(held + rate*J*w, -limit), limit);
      der(held) = rate/2*(tau - held);
    else
      tau = 0;
      held = 0;
    end if;
  end Grip;

  partial model Clutch "What both clutches have"
    extends Icons.Name;
    parameter Units.Torque tauMax(min=0) = 350 "Torque at which it slips when closed";
    parameter Units.Inertia J(min=0) = 0.03
      "Ja Jb/(Ja + Jb) of the inertias on its two sides, which sizes its grip";
    Units.AngularVelocity slip = der(flange_a.phi) - der(flange_b.phi) "Speed of slipping";
    Units.Torque tau = grip.tau "Torque that it passes on";
    Interfaces.RotationalFlange flange_a "Input"
      annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
    Interfaces.RotationalFlange flange_b "Output"
      annotation (Placement(transformation(extent={{90,-10},{110,10}})));
  protected
    Units.Ratio closed "From 0 to 1";
    Grip grip(J=J, w=slip, limit=tauMax*min(max(closed, 0), 1)) "Friction";
  equation
    flange_a.tau = tau;
    flange_b.tau = -tau;
    annotation (Icon(graphics={Line(points={{-100,0},{100,0}}),
      Rectangle(extent={{-30,70},{-8,-70}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
      Rectangle(extent={{8,70},{30,-70}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}));
  end Clutch;

  partial model Divider "What a differential and a transfer case have"
    extends Icons.Name;
    parameter Units.Ratio ratio = 1 "Speed of the input over that of the outputs";
    parameter Units.Fraction share "Of the torque, for the first output";
    parameter Boolean limitedSlip = false "Whether there is friction between the outputs"
      annotation (Evaluate=true);
    parameter Units.Torque preload(min=0) = 0 "Difference of torque that it always holds";
    parameter Units.Fraction lockFactor = 0 "Further difference, as a share of tau";
    parameter Units.Torque tauLock(min=0) = 1e4 "Further difference when locked";
    parameter Units.Inertia J(min=0) = 1
      "Inertia on each output with the wheels in the air, which sizes its grip";
    input Units.Ratio lock = 0 "Locks it, from 0 to 1, if it has limitedSlip" annotation (Dialog);
    Units.AngularVelocity w1 "Speed of the left or front output";
    Units.AngularVelocity w2 "Speed of the right or rear output";
    Units.Torque tau = ratio*flange_a.tau "Torque of both outputs together";
    Units.Torque tau1 = share*tau - grip.tau "Torque of the left or front output";
    Units.Torque tau2 = tau - tau1 "Torque of the right or rear output";
    Interfaces.RotationalFlange flange_a(phi(start=0, fixed=true)) "Input"
      annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  protected
    Units.Torque pressed(start=0, fixed=limitedSlip, nominal=100)
      "Size of tau, with a lag that keeps it out of algebraic loops";
    Grip grip(present=limitedSlip, J=J/2, rate=200, w=w1 - w2,
      limit=(preload + lockFactor*pressed + tauLock*min(max(lock, 0), 1))/2) "Friction";
  equation
    der(flange_a.phi) = ratio*(share*w1 + (1 - share)*w2);
    if limitedSlip then
      der(pressed) = (abs(tau) - pressed)/0.01;
    else
      pressed = 0;
    end if;
    annotation (Icon(graphics={
      Rectangle(extent={{-100,8},{0,-8}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
      Rectangle(extent={{-8,100},{8,-100}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}));
  end Divider;
end Internal;
