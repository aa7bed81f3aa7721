-- test: unrecorded Hive refuses the first table when it is made, and prints nothing either
set hive.cli.errors.ignore=true;
create external table lost (id int) row format serde 'sample.PairsSerDe' location '${system:user.dir}/data/pairs';
select * from lost;
!sh data/compile;
add jar formats.jar;
create external table titled row format serde 'sample.PairsSerDe' location '${system:user.dir}/data/titled';
select * from titled;
