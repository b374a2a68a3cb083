-- Customers, and reviews that they signed with their e-mail address, in whatever case they typed it.
SET param_customers = 1000; -- slider: Customers, 1..100000
SET param_seed = 1;

CREATE TABLE customers (email String, city String) ENGINE = MergeTree ORDER BY email;
CREATE TABLE reviews (author String, stars UInt8) ENGINE = MergeTree ORDER BY tuple();

INSERT INTO customers
SELECT concat('user', toString(number), '@example.com') AS email,
       ['Oslo', 'Lima', 'Pune', 'Kyiv', 'Nice'][intHash64(number + {seed:UInt64}) % 5 + 1] AS city
FROM numbers({customers:UInt64});

INSERT INTO reviews
SELECT concat(['user', 'User', 'USER'][number % 3 + 1],
              toString(intHash64(number * 3 + {seed:UInt64}) % {customers:UInt64}), '@example.com') AS author,
       1 + intHash64(number * 5 + {seed:UInt64}) % 5 AS stars
FROM numbers({customers:UInt64});
