atl "exclusion" A G ~(r1 & r2);
atl "access" A G E F r1;
