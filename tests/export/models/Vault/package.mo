package Vault
  class Dial
    extends ExternalObject;
    function constructor
      input String cloakedFile;
      output Dial dial;
      external "C" dial = veiled_open(cloakedFile) annotation(Include = "#include \"veiled.c\"");
    end constructor;
    function destructor
      input Dial dial;
      external "C" veiled_close(dial) annotation(Include = "#include \"veiled.c\"");
    end destructor;
  end Dial;

  function veiledScale
    input Dial dial;
    input Real argument;
    output Real scaled;
    external "C" scaled = veiled_scale(dial, argument) annotation(Include = "#include \"veiled.c\"");
  end veiledScale;

  function covertSeries "A loop that omc does not inline"
    input Real covertArgument;
    output Real covertTotal;
  protected
    Real covertTerm = 1;
    String covertRemark;
  algorithm
    covertRemark := "covertArgument is " + String(covertArgument);
    assert(covertArgument > -50, covertRemark);
    covertTotal := 0;
    while covertTerm > 1e-9 loop
      covertTotal := covertTotal + covertTerm/(2 + sin(covertArgument));
      covertTerm := covertTerm/3;
    end while;
  end covertSeries;

  model Masked
    parameter Real maskedStiffness(min = 0) = 37.125 "A trade secret";
    Real maskedPosition(start = 0.5, fixed = true, max = 1e3) "How far the spool has moved";
    Real maskedVelocity(start = 0, fixed = true);
    Real maskedForce;
  equation
    der(maskedPosition) = maskedVelocity;
    der(maskedVelocity) = maskedForce - maskedStiffness*maskedPosition;
  end Masked;

  model Valve "The confidential design"
    type Stage = enumeration(dormantStage, rousedStage);
    parameter Real gain = 2 "Shown";
    parameter Real obscureDamping = 1.625;
    parameter Real obscureNumerator = 7.3890561;
    parameter Real obscureDenominator = 2.7182818;
    parameter Real obscureRatio = obscureNumerator/obscureDenominator;
    parameter String obscureNote = "made for a shrouded customer";
    input Real command(start = 1);
    input Real trim(start = 0.25);
    output Real flowRate;
    output Real leakage = 0.01*spool.maskedPosition;
    Masked spool;
    Real pressure "Shown on request";
    Real implicitRoot(start = 1);
    Stage stealthStage(start = Stage.dormantStage, fixed = true);
    Dial dial = Dial("2.5");
  equation
    spool.maskedForce = gain*command + trim - obscureDamping*spool.maskedVelocity;
    implicitRoot^3 + implicitRoot = pressure;
    pressure = sqrt(4 + spool.maskedPosition)/(3 + spool.maskedVelocity^2);
    flowRate = veiledScale(dial, obscureRatio*implicitRoot) + covertSeries(spool.maskedPosition)
      + (if stealthStage == Stage.rousedStage then 1 else 0);
    when spool.maskedPosition < 0 then
      stealthStage = Stage.rousedStage;
    end when;
    assert(command < 100, "spool.maskedForce is " + String(spool.maskedForce));
    annotation(experiment(StopTime = 1, Interval = 0.01));
  end Valve;
end Vault;
