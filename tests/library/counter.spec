inv "even" n = 0 | n = 2;
inv "zero" n = 0;
