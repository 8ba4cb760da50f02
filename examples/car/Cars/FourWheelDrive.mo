within Cars;
model FourWheelDrive "The detailed car with a transfer case"
  extends Car(redeclare Drivelines.FourWheel driveline);
  annotation (experiment(StopTime=10, Interval=0.01));
end FourWheelDrive;
