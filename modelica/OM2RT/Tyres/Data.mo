within OM2RT.Tyres;
package Data "The figures of tyres"
  record Common "What every tyre has; the defaults are those of Car"
    extends Icons.Data;
    parameter Units.Length radius(min=0) = 0.344 "Radius without load";
    parameter Units.Length crownRadius(min=0) = 0 "Radius across the tread; 0 for a thin disc";
    parameter Units.Stiffness stiffness(min=0) = 158294.14 "Vertical stiffness";
    parameter Units.Damping damping(min=0) = 150 "Vertical damping";
    parameter Units.Force nominalLoad(min=0) = 2700 "The load that it usually carries";
    parameter Units.Ratio rollingResistance(min=0) = 0.012 "Resisting force per load";
    parameter Units.Length relaxationX(min=0) = 0.25 "Way in which the force along it builds up";
    parameter Units.Length relaxationY(min=0) = 0.4 "Way in which the force across it builds up";
    parameter Units.Time dampingX(min=0) = 0.012 "The carcass's damping over its stiffness, along";
    parameter Units.Time dampingY(min=0) = 0.03 "The same across, at standstill";
    parameter Units.PerAngle Kgamma = 1.018 "Camber stiffness per load";
    parameter Units.Length trail = 0.025 "Pneumatic trail at small slip";
    parameter Units.LengthPerAngle twisting = 0 "Twisting moment per load and camber";
    parameter Units.Compliance lateralCompliance = 1.64307e-5
      "Shift of the contact per side force, for the overturning moment";
  end Common;

  record MagicFormula "The coefficients of the Magic Formula; the defaults are those of Car"
    extends Common;
    parameter Units.Ratio Cx1(min=0, max=2) = 1.6411 "Shape, along";
    parameter Units.Ratio Dx1(min=0) = 1.1739 "Peak friction, along";
    parameter Units.Ratio Dx2 = 0 "Its change with the relative load";
    parameter Units.Ratio Ex1(max=1) = 0.46403 "Curvature, along";
    parameter Units.Ratio Kx1(min=0) = 22.303 "Slip stiffness per load";
    parameter Units.Ratio Cy1(min=0, max=2) = 1.3507 "Shape, across";
    parameter Units.Ratio Dy1(min=0) = 1.0489 "Peak friction, across";
    parameter Units.Ratio Dy2 = 0 "Its change with the relative load";
    parameter Units.Ratio Dy3 = 0 "Its relative loss with the square of the camber";
    parameter Units.Ratio Ey1(max=1) = -0.0074722 "Curvature, across";
    parameter Units.PerAngle Ky1(min=0) = 21.92 "Cornering stiffness per load";
    parameter Units.PerAngle Ky2 = 0 "Its change with the relative load";
    parameter Units.Ratio rBx1 = 13.276 "If weighted: how fast side slip takes the force along";
    parameter Units.Ratio rBx2 = -13.778 "If weighted: how slip along eases that";
    parameter Units.Ratio rCx1 = 1.2568 "If weighted: the shape of that loss";
    parameter Units.Ratio rEx1 = 0.65225 "If weighted: the curvature of that loss";
    parameter Units.Ratio rBy1 = 7.1433 "If weighted: how fast slip along takes the side force";
    parameter Units.Ratio rBy2 = 9.1916 "If weighted: how side slip eases that";
    parameter Units.Ratio rCy1 = 1.0719 "If weighted: the shape of that loss";
    parameter Units.Ratio rEy1 = -0.27572 "If weighted: the curvature of that loss";
  end MagicFormula;

  record Table "Measured forces; the defaults are those of a car's tyre"
    extends Common;
    parameter Units.Ratio longitudinal[:, :] = [
      0, 0, 3000, 6000, 12000;
      0, 0, 0, 0, 0;
      0.02, 0, 1280, 2430, 4350;
      0.05, 0, 2600, 4940, 8840;
      0.1, 0, 3390, 6440, 11530;
      0.15, 0, 3520, 6690, 11970;
      0.3, 0, 3280, 6230, 11150;
      1, 0, 2530, 4810, 8600] "Force along in N, with slip down the side and load along the top";
    parameter Units.Ratio lateral[:, :] = [
      0, 0, 3000, 6000, 12000;
      0, 0, 0, 0, 0;
      0.02, 0, 1240, 2260, 3720;
      0.05, 0, 2450, 4530, 7720;
      0.1, 0, 3070, 5800, 10280;
      0.15, 0, 3150, 5990, 10710;
      0.3, 0, 3040, 5780, 10340;
      1, 0, 2800, 5320, 9520]
      "Force across in N, with the slip angle's tangent down the side and load along the top";
    parameter Units.Ratio peakSlipX(min=0) = 0.15 "The slip at which the force along is largest";
    parameter Units.Ratio peakSlipY(min=0) = 0.15 "The same across";
  end Table;

  record Car "A saloon's tyre, from the CommonRoad vehicle models"
    extends MagicFormula;
  end Car;

  record MotorcycleFront "A front tyre with the stiffnesses of Sharp's machine of 1994"
    extends MagicFormula(radius=0.336, crownRadius=0.06, stiffness=130e3, damping=100,
      nominalLoad=1220, rollingResistance=0.015, relaxationX=0.2, relaxationY=0.211,
      Kgamma=1.121, trail=0.0256, lateralCompliance=0, Cx1=1.6, Dx1=1.2, Ex1=0.4, Kx1=20,
      Cy1=1.3, Dy1=1.15, Ey1=0, Ky1=13.62);
  end MotorcycleFront;

  record MotorcycleRear "A rear tyre with the stiffnesses of Sharp's machine of 1994"
    extends MagicFormula(radius=0.321, crownRadius=0.08, stiffness=140e3, damping=100,
      nominalLoad=1585, rollingResistance=0.015, relaxationX=0.2, relaxationY=0.224,
      Kgamma=0.984, trail=0.0281, lateralCompliance=0, Cx1=1.6, Dx1=1.2, Ex1=0.4, Kx1=20,
      Cy1=1.3, Dy1=1.15, Ey1=0, Ky1=14.81);
  end MotorcycleRear;

  record Loader "An earthmover's tyre on firm ground"
    extends MagicFormula(radius=0.75, stiffness=1.2e6, damping=12e3, nominalLoad=40e3,
      rollingResistance=0.025, relaxationX=0.4, relaxationY=0.6, dampingX=0.04, dampingY=0.06,
      Kgamma=0, trail=0.08, lateralCompliance=0, Cx1=1.3, Dx1=0.8, Ex1=0, Kx1=8,
      Cy1=1.2, Dy1=0.75, Ey1=0, Ky1=6);
  end Loader;
end Data;
