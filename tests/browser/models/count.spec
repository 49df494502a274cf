inv "marked" over => n = Last;
inv "small" ~over;
ltl "arrives" F over;
inductive "stays" n < 2;
