inv "stops" light = red => ~moving;
