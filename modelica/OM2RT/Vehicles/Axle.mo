within OM2RT.Vehicles;
model Axle "Two mirrored corners with their wheels and an anti-roll bar"
  extends Internal.Suspension;
  extends Icons.Name;
  replaceable model Tyre = Tyres.MagicFormula constrainedby Tyres.PartialTyre "Both tyres";
  parameter Boolean steered = false "Whether it has the flange rack" annotation (Evaluate=true);
  parameter Units.Position position[3] = {1.2, 0.7, -0.25} "The left wheel's centre, in the body's axes";
  parameter Units.RotationalStiffness antiRoll = 0 "Roll stiffness of the anti-roll bar";
  parameter Units.Inertia J = 1.7 "Inertia of a wheel about its axis";
  Foot foot "To the body" annotation (Placement(transformation(extent={{-10,90},{10,110}})));
  Interfaces.TranslationalFlange rack if steered "To the steering"
    annotation (Placement(transformation(extent={{-10,-110},{10,-90}})));
  Interfaces.RotationalFlange flange[2] "The left and the right wheel, for brakes and shafts"
    annotation (Placement(transformation(extent={{-10,-10},{10,10}})));
  Corner left(left=true, position=position, f=leftWheel.f, t=leftWheel.t, kinematics=kinematics, m=m,
    preload=preload, stiffness=stiffness, bumpDamping=bumpDamping, reboundDamping=reboundDamping,
    bumpTravel=bumpTravel, reboundTravel=reboundTravel, stopStiffness=stopStiffness,
    stopDamping=stopDamping) "Left corner";
  Corner right(left=false, position=position.*{1, -1, 1}, f=rightWheel.f, t=rightWheel.t,
    kinematics=kinematics, m=m, preload=preload, stiffness=stiffness, bumpDamping=bumpDamping,
    reboundDamping=reboundDamping, bumpTravel=bumpTravel, reboundTravel=reboundTravel,
    stopStiffness=stopStiffness, stopDamping=stopDamping) "Right corner";
  Tyres.Wheel leftWheel(redeclare Tyre tyre, J=J, r=left.r, v=left.v, axis=left.axis, w=left.w,
    startsRolling=true, angle(fixed=true)) "Left wheel";
  Tyres.Wheel rightWheel(redeclare Tyre tyre, J=J, r=right.r, v=right.v, axis=right.axis, w=right.w,
    startsRolling=true, angle(fixed=true)) "Right wheel";
  AntiRollBar bar(stiffness=antiRoll, track=2*position[2]) "Anti-roll bar";
protected
  Mechanics.Anchor held if not steered "Holds the rack of an axle that is not steered";
equation
  connect(foot, left.foot);
  connect(foot, right.foot);
  connect(left.rack, right.rack);
  connect(left.rack, rack);
  connect(left.rack, held.flange);
  connect(left.bar, bar.left);
  connect(right.bar, bar.right);
  connect(leftWheel.flange, flange[1]);
  connect(rightWheel.flange, flange[2]);
  annotation (
    Icon(graphics={
      Line(points={{-70,0},{70,0}}, thickness=1), Line(points={{-60,0},{0,90},{60,0}}),
      Rectangle(extent={{-100,60},{-65,-60}}, fillColor={60,60,60}, fillPattern=FillPattern.Solid, radius=10),
      Rectangle(extent={{65,60},{100,-60}}, fillColor={60,60,60}, fillPattern=FillPattern.Solid, radius=10)}),
    Documentation(info="<html><p>An independent suspension. Mass, spring and damper are those of one
corner. It adds four degrees of freedom: two of travel and two of spin.</p></html>"));
end Axle;
