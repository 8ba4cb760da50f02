within OM2RT;
package Units "Types with SI units"
  type Time = Real(final quantity="Time", final unit="s") "A time";
  type Frequency = Real(final quantity="Frequency", final unit="Hz") "A frequency";
  type Rate = Real(final unit="1/s") "A rate of change of a pure number, or of decay";
  type AngularFrequency = Real(final quantity="AngularFrequency", final unit="rad/s")
    "A natural frequency, or a bandwidth";
  type Ratio = Real(final unit="1") "A pure number";
  type Fraction = Real(final unit="1", min=0, max=1) "A share from 0 to 1";
  type Length = Real(final quantity="Length", final unit="m") "A length";
  type Position = Real(final quantity="Length", final unit="m") "A place along a line";
  type Distance = Real(final quantity="Length", final unit="m", min=0)
    "A length that is never negative";
  type Curvature = Real(final unit="1/m") "One over a radius";
  type Area = Real(final quantity="Area", final unit="m2") "An area";
  type Volume = Real(final quantity="Volume", final unit="m3", displayUnit="l") "A volume";
  type Velocity = Real(final quantity="Velocity", final unit="m/s") "A speed along a line";
  type Acceleration = Real(final quantity="Acceleration", final unit="m/s2")
    "An acceleration along a line";
  type Jerk = Real(final quantity="Jerk", final unit="m/s3") "A rate of change of acceleration";
  type Angle = Real(final quantity="Angle", final unit="rad", displayUnit="deg") "An angle";
  type AngularVelocity = Real(final quantity="AngularVelocity", final unit="rad/s")
    "A speed of turning";
  type ShaftSpeed = Real(final quantity="AngularVelocity", final unit="rad/s", displayUnit="rev/min")
    "A speed of turning that is shown in rpm";
  type AngularAcceleration = Real(final quantity="AngularAcceleration", final unit="rad/s2")
    "An acceleration of turning";
  type Mass = Real(final quantity="Mass", final unit="kg", min=0) "A mass";
  type MassFlowRate = Real(final quantity="MassFlowRate", final unit="kg/s") "A flow of mass";
  type Density = Real(final quantity="Density", final unit="kg/m3", min=0) "A mass per volume";
  type Inertia = Real(final quantity="MomentOfInertia", final unit="kg.m2")
    "A moment or product of inertia";
  type Force = Real(final quantity="Force", final unit="N") "A force";
  type Torque = Real(final quantity="Torque", final unit="N.m") "A torque";
  type Momentum = Real(final quantity="Momentum", final unit="kg.m/s") "A momentum";
  type AngularMomentum = Real(final quantity="AngularMomentum", final unit="kg.m2/s")
    "An angular momentum";
  type Energy = Real(final quantity="Energy", final unit="J") "An energy, or work";
  type Power = Real(final quantity="Power", final unit="W", displayUnit="kW") "A power";
  type Stiffness = Real(final quantity="TranslationalSpringConstant", final unit="N/m")
    "A force per deflection";
  type Damping = Real(final quantity="TranslationalDampingConstant", final unit="N.s/m")
    "A force per speed";
  type Compliance = Real(final unit="m/N") "A deflection per force";
  type RotationalStiffness = Real(final quantity="RotationalSpringConstant", final unit="N.m/rad")
    "A torque per angle";
  type RotationalDamping = Real(final quantity="RotationalDampingConstant", final unit="N.m.s/rad")
    "A torque per speed of turning";
  type RotationalCompliance = Real(final unit="rad/(N.m)") "An angle per torque";
  type CorneringStiffness = Real(final unit="N/rad") "A force per angle of slip or camber";
  type PerAngle = Real(final unit="1/rad") "A pure number per angle";
  type PerForce = Real(final unit="1/N") "A pure number per force";
  type PerVelocity = Real(final unit="s/m") "A pure number per speed";
  type AnglePerLength = Real(final unit="rad/m") "An angle per travel";
  type AnglePerForce = Real(final unit="rad/N") "An angle per force";
  type LengthPerAngle = Real(final unit="m/rad") "A travel per angle, as of a rack";
  type Pressure = Real(final quantity="Pressure", final unit="Pa", displayUnit="bar", nominal=1e6)
    "A pressure above that of the air, or a difference";
  type BulkModulus = Real(final quantity="BulkModulus", final unit="Pa", displayUnit="bar", min=0)
    "A pressure per relative change of volume";
  type VolumeFlowRate = Real(final quantity="VolumeFlowRate", final unit="m3/s", displayUnit="l/min", nominal=1e-3)
    "A flow of volume";
  type Displacement = Real(final unit="m3", min=0)
    "The volume that a pump moves in one revolution";
  type Conductance = Real(final unit="m3/(s.Pa)", min=0) "A flow of volume per pressure";
  type Temperature = Real(final quantity="ThermodynamicTemperature", final unit="K", displayUnit="degC", min=0)
    "A temperature";
  constant Ratio pi = 3.141592653589793 "Half a turn, in radians";
  constant Acceleration g = 9.81 "Gravity, as om2rt.mbs has it";
  constant ShaftSpeed rpm = pi/30 "One revolution a minute, as in 800*rpm";
  constant Angle deg = pi/180 "One degree";
  constant Pressure bar = 1e5 "One bar";
  constant VolumeFlowRate lpm = 1e-3/60 "One litre a minute";
end Units;
