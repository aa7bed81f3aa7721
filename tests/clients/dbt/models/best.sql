select item, total, true b, 1Y ti, 2S si, 3L bi, cast(0.5 as float) f, 1.25 de, cast('v' as varchar(2)) vc,
  cast('c' as char(2)) c, cast('x' as binary) bin, date '2024-02-29' da, timestamp '2024-02-29 01:02:03' ts,
  array(1) a, map('k', 1) m, named_struct('x', 1) st
from {{ ref('takings') }} where total > 4
