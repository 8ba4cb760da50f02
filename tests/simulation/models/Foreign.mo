model Foreign "External C that keeps state: in an object, and in a global variable"
  class Store
    extends ExternalObject;
    function constructor
      input Real gain;
      output Store store;
    external "C" store = storeNew(gain) annotation(Include = "#include \"foreign.h\"",
      IncludeDirectory = "modelica://Foreign");
    end constructor;
    function destructor
      input Store store;
    external "C" storeFree(store) annotation(Include = "#include \"foreign.h\"",
      IncludeDirectory = "modelica://Foreign");
    end destructor;
  end Store;
  function gainOf
    input Store store;
    output Real gain;
  external "C" gain = storeGain(store) annotation(Include = "#include \"foreign.h\"",
    IncludeDirectory = "modelica://Foreign");
  end gainOf;
  impure function census "The objects that are alive in the process"
    output Integer count;
  external "C" count = storeCensus() annotation(Include = "#include \"foreign.h\"",
    IncludeDirectory = "modelica://Foreign");
  end census;
  parameter Real gain = 1;
  Store store = Store(gain);
  Real x(start = 0, fixed = true) "The integral of gain";
  Integer alive(start = 0, fixed = true);
equation
  der(x) = gainOf(store);
  when sample(0.05, 0.1) then
    alive = census();
  end when;
end Foreign;
