within Cars;
record Data "All that tells one vehicle from another. A pair is front and rear. The defaults are a BMW 320i's."
  // Published with the CommonRoad vehicle models
  parameter Units.Length length = 4.508 "Overall";
  parameter Units.Length width = 1.61 "Overall";
  parameter Units.Mass sprungMass = 965.711 "Of the body";
  parameter Units.Mass unsprungMass = 63.792 "Of each axle";
  parameter Units.Length toAxle[2] = {1.156196, 1.422717} "From the body's centre of mass";
  parameter Units.Length centreHeight = 0.61373 "Of the body's centre of mass";
  parameter Units.Length track[2] = {1.38684, 1.36398} "Between the wheels";
  parameter Units.Inertia rollInertia = 207.265 "Of the body";
  parameter Units.Inertia pitchInertia = 1565.818 "Of the body";
  parameter Units.Inertia yawInertia = 1791.6 "Of the whole vehicle";
  parameter Units.Stiffness spring[2] = {24453.14, 19635.5} "At each wheel";
  parameter Units.Damping damper[2] = {1786.24, 1649.08} "At each wheel";
  parameter Units.RotationalStiffness antiRoll[2] = {6914.88, 2643.6} "Added roll stiffness";
  parameter Units.Length rollCentre[2] = {0, 0} "Its height";
  parameter Units.AnglePerLength camberGain[2] = {-0.393701, -0.905512} "Camber with travel";
  parameter Units.Length radius = 0.344 "Of a tyre without load";
  parameter Units.Stiffness tyreStiffness = 158294.14 "Vertical";
  parameter Units.Inertia wheelInertia = 1.7 "About its axis";
  parameter Units.Fraction frontBrakes = 0.66 "Their share of the braking torque";

  // Chosen
  parameter Units.PerAngle camberStiffness = 1.018 "Of a tyre, per load, toward where it leans";
  parameter Units.Length pneumaticTrail = 0.025 "Of a tyre";
  parameter Units.Length relaxation = 0.4 "Way in which a tyre's side force builds up";
  parameter Units.Ratio loadSensitivity = 0.17 "Side friction that a tyre loses at twice the mean load";
  parameter Units.AnglePerLength toeGain[2] = {-0.04, 0.06} "Toe-in with travel";
  parameter Units.Ratio wheelbaseGain[2] = {0.04, -0.1} "Forward shift with travel, against dive and lift";
  parameter Units.Angle caster = 0.05 "Of the kingpins";
  parameter Units.Length trail = 0.025 "From the kingpin back to the contact";
  parameter Units.Fraction ackermann = 0.8 "How fully the inner wheel steers more";
  parameter Units.Ratio steeringRatio = 16 "Steering wheel over road wheels";
  parameter Units.Area dragArea = 0.68 "Frontal area times the drag coefficient";
  parameter Units.Torque engineTorque = 190 "At its peak";
  parameter Units.ShaftSpeed engineLimit = 680 "Speed at which the fuel is cut";
  parameter Units.Ratio axleRatio = 4.1 "Of the differentials";
  parameter Units.Length height = 1.38 "Overall";
  parameter Units.Position eye[3] = {-0.25, 0.36, 1.19} "The driver's, from the ground midway between the axles";
  parameter Integer style(min=1, max=3) = 1 "The body in 3D: saloon, hatchback or van";
  parameter Units.Fraction paint[3] = {0.72, 0.1, 0.12} "Red, green and blue";
end Data;
