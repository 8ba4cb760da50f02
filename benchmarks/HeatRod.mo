model HeatRod "A rod of n like cells, held hot at one end and insulated at the other"
  parameter Integer n(min = 2) = 1000 "Number of cells";
  parameter Real C(unit = "J/K") = 2 "Heat capacity of a cell";
  parameter Real G(unit = "W/K") = 50 "Conductance between two cells";
  parameter Real T_hot(unit = "K") = 400 "Temperature of the hot end";
  Real T[n](each unit = "K", each start = 300, each fixed = true) "Temperatures of the cells";
  Real Q_flow[n](each unit = "W") "Heat flow into each cell from the one before";
equation
  Q_flow[1] = G*(T_hot - T[1]);
  for i in 2:n loop
    Q_flow[i] = G*(T[i - 1] - T[i]);
    C*der(T[i - 1]) = Q_flow[i - 1] - Q_flow[i];
  end for;
  C*der(T[n]) = Q_flow[n];
end HeatRod;
