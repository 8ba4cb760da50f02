within Cars;
package Drivelines "From the gearbox to the wheels"
  import OM2RT.Drivetrain;

  partial model Partial "What every driveline has"
    parameter Data data "The vehicle";
    OM2RT.Interfaces.RotationalFlange shaft "From the gearbox";
    OM2RT.Interfaces.RotationalFlange wheel[4] "In the chassis's order";
  end Partial;

  partial model FrontAxle "A driven front axle"
    extends Partial;
    Drivetrain.Differential front(ratio=data.axleRatio);
  equation
    connect(front.left, wheel[1]);
    connect(front.right, wheel[2]);
  end FrontAxle;

  partial model RearAxle "A driven rear axle"
    extends Partial;
    Drivetrain.Differential rear(ratio=data.axleRatio);
  equation
    connect(rear.left, wheel[3]);
    connect(rear.right, wheel[4]);
  end RearAxle;

  model Front "Front-wheel drive"
    extends FrontAxle;
  equation
    connect(shaft, front.flange_a);
    wheel[3:4].tau = zeros(2);
  end Front;

  model Rear "Rear-wheel drive"
    extends RearAxle;
  equation
    connect(shaft, rear.flange_a);
    wheel[1:2].tau = zeros(2);
  end Rear;

  model FourWheel "The front axle, and a transfer case that also drives the rear one"
    extends FrontAxle;
    extends RearAxle;
    Drivetrain.TransferCase transfer(frontShare=0.45);
  equation
    connect(shaft, transfer.flange_a);
    connect(transfer.front, front.flange_a);
    connect(transfer.rear, rear.flange_a);
  end FourWheel;
end Drivelines;
