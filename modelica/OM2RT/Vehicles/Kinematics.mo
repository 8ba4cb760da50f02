within OM2RT.Vehicles;
record Kinematics "How a left wheel moves, with a row for each travel and a column for each place of the rack"
  extends Icons.Data;
  parameter Units.Position travel[:] = {0} "Rise of the wheel's centre in the body" annotation (Evaluate=true);
  parameter Units.Position rack[:] = {0} "Travel of the rack, positive for a left turn" annotation (Evaluate=true);
  parameter Units.Angle toe[size(travel, 1), size(rack, 1)] = zeros(size(travel, 1), size(rack, 1))
    "Positive with the front of the wheel inward";
  parameter Units.Angle camber[size(travel, 1), size(rack, 1)] = zeros(size(travel, 1), size(rack, 1))
    "Positive with the top of the wheel outward";
  parameter Units.Length track[size(travel, 1), size(rack, 1)] = zeros(size(travel, 1), size(rack, 1))
    "Outward shift of the wheel's centre";
  parameter Units.Length wheelbase[size(travel, 1), size(rack, 1)] = zeros(size(travel, 1), size(rack, 1))
    "Forward shift of the wheel's centre";
end Kinematics;
