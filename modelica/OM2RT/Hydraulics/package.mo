within OM2RT;
package Hydraulics "Oil hydraulics: pumps, valves and cylinders"
end Hydraulics;
