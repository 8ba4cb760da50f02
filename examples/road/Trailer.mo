model Trailer "A sprung wheel that is towed along a path over the road"
  import OM2RT.{Roads, Tyres, Units};
  input Units.Velocity speed(start=8, min=0, max=25) "Of towing";
  output Units.Force load = wheel.tyre.fz "On the tyre";
  output Units.Position z(start=0.327, fixed=true) "Of the wheel";
  output Units.Position body(start=0.8, fixed=true) "The body's z";
  inner Roads.Road road;
  Roads.Path path(points={30*{sin(i*Units.pi/12), 1 - cos(i*Units.pi/12)} for i in 0:23},
    closed=true, s=s);
  Tyres.Wheel wheel(r={path.x, path.y, z}, v=cat(1, speed*path.direction, {der(z)}),
    axis={-path.direction[2], path.direction[1], 0}, w={0, 0, speed*path.curvature},
    startsRolling=true, angle(fixed=true));
  Units.Position s(start=0, fixed=true) "The way so far";
  Units.Velocity rise[2](each start=0, each fixed=true) = der({z, body}) "Of wheel and body";
  Units.Force spring = 240*Units.g + 24e3*(z + 0.473 - body) + 1800*(rise[1] - rise[2]);
equation
  der(s) = speed;
  35*der(rise[1]) = wheel.f[3] - spring - 35*Units.g;
  240*der(rise[2]) = spring - 240*Units.g;
end Trailer;
