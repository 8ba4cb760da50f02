within;
package OM2RT "Components for models that om2rt runs"
  annotation (
    version="0.1.0",
    Documentation(info="<html><p>om2rt finds this library by itself, and it needs no other. Its
connectors can be connected to those of the Modelica Standard Library.</p></html>"));
end OM2RT;
