model Strings "Strings and enumerations. A result holds no text, so each string gets a digest."
  type Gear = enumeration(reverse, neutral, low, high);

  function digest
    input String text;
    output Integer y;
  external "C" y = text_digest(text) annotation(Include = "
    static int text_digest(const char *text) {
      int y = 0;
      while (*text) y = (y * 31 + (unsigned char)*text++) % 9973;
      return y;
    }");
  end digest;

  function joined
    input String parts[:];
    input String separator = ", ";
    output String text = "";
  algorithm
    for i in 1:size(parts, 1) loop
      text := text + (if i > 1 then separator else "") + parts[i];
    end for;
  end joined;

  function numbered
    input Integer n;
    output String names[n];
  algorithm
    for i in 1:n loop
      names[i] := "no. " + String(i);
    end for;
  end numbered;

  function ordered
    input String a, b;
    output Integer y;
  algorithm
    y := (if a < b then 1 else 0) + (if a <= b then 2 else 0) + (if a == b then 4 else 0)
      + (if a <> b then 8 else 0) + (if a > b then 16 else 0) + (if a >= b then 32 else 0);
  end ordered;

  function following
    input Gear gear;
    output Gear next = Gear.reverse;
  algorithm
    for candidate in Gear loop
      if Integer(candidate) == Integer(gear) + 1 then
        next := candidate;
      end if;
    end for;
  end following;

  parameter String unit = "m/s² \"%d\" \\ ??/ */";
  parameter String label = "speed in " + unit;
  parameter String words[3] = {"pear", "apple", ""};
  parameter Real ratios[Gear] = {-3, 0, 2.5, 1};
  parameter Real signs[Boolean] = {-1, 1};
  parameter Gear initialGear = Gear.neutral;

  Gear gear(start = initialGear, fixed = true);
  Integer n(start = 1, fixed = true);
  Real x(start = 0, fixed = true);
  discrete Real held(start = 0, fixed = true);
  Boolean forward = gear > Gear.neutral;
  String state = if forward then "forward in " + String(gear) else "not forward";
  String log(start = "", fixed = true);
  Integer digests[10] = {
    digest(label), digest(state), digest(log),
    digest(String(held)),
    digest(String(held, significantDigits = 3, minimumLength = 12, leftJustified = false)),
    digest(String(held, format = "+10.2e")),
    digest(String(n, minimumLength = 4) + String(forward) + String(gear, minimumLength = 9)),
    digest(joined(numbered(n))),
    digest(joined(cat(1, words, {state}), "|")),
    digest(words[1 + mod(n, 3)])};
  Integer order = ordered(words[1 + mod(n, 3)], "apple");
equation
  der(x) = ratios[gear] + 0.1 * signs[forward];
  when sample(0.13, 0.13) then
    gear = following(pre(gear));
    n = pre(n) + 1;
    held = 1234.5678 / (-7) ^ n;
    log = pre(log) + String(n) + ";";
  end when;
  annotation(experiment(StopTime = 1));
end Strings;
