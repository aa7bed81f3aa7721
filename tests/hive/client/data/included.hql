select 'included';
set hivevar:from_included=yes;
