within Cars;
model Reduced "The car on a single track"
  extends Car(redeclare Chassis.Reduced chassis);
  annotation (experiment(StopTime=10, Interval=0.01));
end Reduced;
