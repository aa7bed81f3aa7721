create table texts (id int, s string, part string, n int) row format delimited fields terminated by '\t';
load data local inpath 'data/texts.tsv' into table texts;

select id, hex(s), hex(n), decode(unhex(hex(s)), 'UTF-8'), base64(encode(s, 'UTF-16')), md5(s), crc32(s) from texts;
select id, sha1(part), sha2(part, 224), hash(s), hash(s, n), murmur_hash(s, n), hash(array(id, n), map(id, s)) from texts;
select id, base64(aes_encrypt(s, '1234567890123456')), decode(aes_decrypt(aes_encrypt(s, repeat('k', 32)), repeat('k', 32)), 'UTF-8') from texts;
select hex(unbase64('YW Jj!ZA')), hex(unbase64('YQ==YQ==')), hex(unbase64('Y')), hex(unbase64('-_-_')), hex(unhex('F0A')), unhex('zz'), hex(1.5);
select hex(encode('é', 'ISO-8859-1')), hex(encode('é', 'UTF-16LE')), hex(encode('中', 'GBK')), decode(unhex('FFFEE900'), 'UTF-16'), decode(unhex('80'), 'windows-1252');
select sha2('a', 0), sha2('a', 384), sha2('a', 100), aes_encrypt('a', 'short'), aes_decrypt(unhex('00'), '1234567890123456'), md5(12);
