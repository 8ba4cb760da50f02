within OM2RT;
package Roads "The ground that tyres roll on, and paths over it"
end Roads;
