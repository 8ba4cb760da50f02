model Records "Records, arrays of them, and complex numbers as an operator record"
  operator record Phasor
    Real re, im;

    encapsulated operator 'constructor'
      function fromReal
        import Records.Phasor;
        input Real re;
        input Real im = 0;
        output Phasor z(re = re, im = im);
      algorithm
        annotation(Inline = true);
      end fromReal;
    end 'constructor';

    encapsulated operator function '0'
      import Records.Phasor;
      output Phasor z = Phasor(0);
    end '0';

    encapsulated operator function '+'
      import Records.Phasor;
      input Phasor a, b;
      output Phasor z = Phasor(a.re + b.re, a.im + b.im);
    end '+';

    encapsulated operator '-'
      function negate
        import Records.Phasor;
        input Phasor a;
        output Phasor z = Phasor(-a.re, -a.im);
      end negate;

      function subtract
        import Records.Phasor;
        input Phasor a, b;
        output Phasor z = Phasor(a.re - b.re, a.im - b.im);
      end subtract;
    end '-';

    encapsulated operator function '*'
      import Records.Phasor;
      input Phasor a, b;
      output Phasor z;
    algorithm
      z := Phasor(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
      annotation(Inline = true);
    end '*';

    encapsulated operator function '/'
      import Records.Phasor;
      input Phasor a, b;
      output Phasor z;
    protected
      Real square = b.re ^ 2 + b.im ^ 2;
    algorithm
      z.re := (a.re * b.re + a.im * b.im) / square;
      z.im := (a.im * b.re - a.re * b.im) / square;
    end '/';
  end Phasor;

  function horner
    input Phasor coefficients[:];
    input Phasor s;
    output Phasor z = Phasor(0);
  algorithm
    for i in 1:size(coefficients, 1) loop
      z := z * s + coefficients[i];
    end for;
  end horner;

  function unitRoots
    input Integer n;
    output Phasor roots[n];
  algorithm
    for k in 1:n loop
      roots[k] := Phasor(cos(6.283185307179586 * k / n), sin(6.283185307179586 * k / n));
    end for;
  end unitRoots;

  function transfer
    input Integer n;
    input Real x;
    output Phasor z;
  protected
    Phasor s = Phasor(0.1, 1 + x);
  algorithm
    z := horner({Phasor(1), Phasor(2, 1)}, s) / horner(unitRoots(n), s);
  end transfer;

  record Particle
    Real mass = 1;
    Real position[2] = {0, 0};
    Integer charge = -1;
    Boolean free = true;
  end Particle;

  record Pair
    Particle a, b;
    Real distance;
  end Pair;

  function moved
    input Particle before;
    input Real by;
    output Particle after = before;
  algorithm
    after.position[1] := after.position[1] + by;
    after.charge := -before.charge;
    after.free := not before.free;
  end moved;

  function paired
    input Particle a;
    input Real by;
    output Pair pair;
    output Real unchanged "A copy must not share its arrays";
  algorithm
    pair.a := a;
    pair.b := moved(pair.a, by);
    pair.distance := pair.b.position[1] - pair.a.position[1];
    unchanged := a.position[1];
  end paired;

  function centre
    input Particle particles[:];
    output Real y[2] = {0, 0};
  algorithm
    for i in 1:size(particles, 1) loop
      y := y + particles[i].mass * particles[i].position;
    end for;
  end centre;

  function swarm
    input Integer n;
    input Real x;
    output Real y[2];
  protected
    Particle particles[n];
    Particle copies[n];
  algorithm
    for i in 1:n loop
      particles[i].mass := i;
      particles[i].position := {sin(i * x), x / i};
    end for;
    copies := particles;
    copies[1] := moved(copies[n], 10);
    copies[2].position[2] := 7;
    y := centre(particles) + 0.1 * centre(copies);
  end swarm;

  parameter Particle heavy(mass = 5, position = {1, 2});
  parameter Particle fixed[2] = {heavy, Particle(2, {3, -1}, 4, false)};
  Integer n(start = 2, fixed = true);
  Real x(start = 0.1, fixed = true);
  Particle shifted = moved(heavy, x);
  Real middle[2] = centre({shifted, fixed[2]}) + centre(fixed);
  Real crowd[2] = swarm(n, x);
  Real gap = distance(heavy, x);

  function distance
    input Particle a;
    input Real by;
    output Real y;
  protected
    Pair pair;
    Real unchanged;
  algorithm
    (pair, unchanged) := paired(a, by);
    y := pair.distance + 10 * unchanged + pair.b.charge;
  end distance;

  Phasor s = Phasor(0.1, 1 + x);
  Phasor response = transfer(n, x);
  Phasor current "Found from a complex equation";
equation
  der(x) = 1 + 0.1 * current.re;
  Phasor(2, x) * current + current / s = -Phasor(1, 0) - s;
  when sample(0.31, 0.31) then
    n = pre(n) + 1;
  end when;
  annotation(experiment(StopTime = 1));
end Records;
