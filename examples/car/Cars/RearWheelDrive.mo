within Cars;
model RearWheelDrive "The detailed car with its rear axle driven"
  extends Car(redeclare Drivelines.Rear driveline);
  annotation (experiment(StopTime=10, Interval=0.01));
end RearWheelDrive;
