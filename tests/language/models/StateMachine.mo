model StateMachine "Three states with immediate and delayed transitions"
  inner Integer level(start = 0);

  block Filling
    outer output Integer level;
    output Integer visits(start = 0);
  equation
    level = previous(level) + 2;
    visits = previous(visits) + 1;
  end Filling;

  block Resting
    outer output Integer level;
    output Integer waited(start = 0);
  equation
    level = previous(level);
    waited = previous(waited) + 1;
  end Resting;

  block Draining
    outer output Integer level;
  equation
    level = previous(level) - 3;
  end Draining;

  Filling filling;
  Resting resting;
  Draining draining;
equation
  initialState(filling);
  transition(filling, resting, level > 6, immediate = false);
  transition(resting, draining, previous(resting.waited) >= 3, immediate = true, reset = true);
  transition(draining, filling, level < 1, immediate = false, reset = false);
  annotation(experiment(StopTime = 25.5), __OpenModelica_commandLineOptions = "-d=-newInst");
end StateMachine;
