within OM2RT;
package Mechanics "Shafts and rods: what the drivetrain and the hydraulics need around them"
end Mechanics;
