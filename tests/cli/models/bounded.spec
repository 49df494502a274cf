inv "few" Impl/steps < 3;
ltl "moves" F Impl/steps = 1;
