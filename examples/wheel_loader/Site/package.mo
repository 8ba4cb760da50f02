within;
package Site "A pile, a truck and the ground, and what a machine feels of them"
  import U = OM2RT.Units;
end Site;
