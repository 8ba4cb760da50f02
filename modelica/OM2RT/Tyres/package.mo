within OM2RT;
package Tyres "Tyres on a road, and a wheel that spins"
end Tyres;
