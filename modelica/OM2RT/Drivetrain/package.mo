within OM2RT;
package Drivetrain "From the engine to the wheels, and the brakes"
end Drivetrain;
