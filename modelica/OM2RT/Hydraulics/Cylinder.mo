within OM2RT.Hydraulics;
model Cylinder "A double-acting cylinder with its oil, end stops and friction"
  extends Internal.Piston;
  extends Internal.Oil;
  parameter Units.Volume deadVolume[2](each min=1e-9) = fill(0.2*areaA*stroke, 2)
    "Oil that is left on side A and on side B at the end of the stroke, with that of the hoses";
  parameter Units.Pressure p_start[2] = {0, 0} "Pressures of A and B at the start";
  Volume chamberA(V=deadVolume[1], swept=volumeA, p_start=p_start[1], bulkModulus=bulkModulus,
    air=air) "Oil on the piston's side";
  Volume chamberB(V=deadVolume[2], swept=volumeB, p_start=p_start[2], bulkModulus=bulkModulus,
    air=air) "Oil on the rod's side";
protected
  Internal.Draw drawA(q=qA) "What the piston takes from A";
  Internal.Draw drawB(q=qB) "What the piston takes from B";
equation
  connect(A, chamberA.port);
  connect(A, drawA.port);
  connect(B, chamberB.port);
  connect(B, drawB.port);
  annotation (Icon(graphics={
    Rectangle(extent={{-78,38},{-32,-38}}, fillColor={250,215,200}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>A Piston with a Volume on each side, whose size follows the stroke.</p>
</html>"));
end Cylinder;
