package Cars "A car from exchangeable parts"
  import OM2RT.Units;
end Cars;
