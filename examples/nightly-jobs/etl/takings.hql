INSERT OVERWRITE TABLE shop.takings PARTITION (day = '${day}')
SELECT customer, sum(amount) * 0.81 FROM shop.orders WHERE day = '${day}' GROUP BY customer;
