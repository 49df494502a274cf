ltl "answers" ask? ~> tell?;
ctl "branching" AG (ask? => AF tell?);
never_stuck "alive";
