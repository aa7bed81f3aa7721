#!/usr/bin/perl
# Adds up the second field over each run of equal keys.
my ($key, $total);
while (<STDIN>) {
    chomp;
    my ($next, $amount) = split /\t/;
    if (defined $key && $next ne $key) { print "$key\t$total\n"; $total = 0; }
    ($key, $total) = ($next, $total + $amount);
}
print "$key\t$total\n" if defined $key;
