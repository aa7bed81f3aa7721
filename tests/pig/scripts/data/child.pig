picked = FILTER lands BY code == '$CODE';
