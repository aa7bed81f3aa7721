DEFINE longest(rel, field, n) RETURNS out {
    sized = FOREACH $rel GENERATE $field, SIZE($field) AS size;
    sorted = ORDER sized BY size DESC, $field;
    $out = LIMIT sorted $n;
};
