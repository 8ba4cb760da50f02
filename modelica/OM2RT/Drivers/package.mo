within OM2RT;
package Drivers "A driver who follows a path and a speed"
end Drivers;
