CREATE TABLE tpch.nation (n_nationkey Int32, n_name String, n_regionkey Int32, n_comment String) ORDER BY (n_nationkey);
CREATE TABLE tpch.region (r_regionkey Int32, r_name String, r_comment String) ORDER BY (r_regionkey);
CREATE TABLE tpch.part (p_partkey Int32, p_name String, p_type String, p_size Int32, p_retailprice Decimal(15,2)) ORDER BY (p_partkey);
CREATE TABLE tpch.supplier (s_suppkey Int32, s_name String, s_nationkey Int32, s_acctbal Decimal(15,2)) ORDER BY (s_suppkey);
CREATE TABLE tpch.partsupp (ps_partkey Int32, ps_suppkey Int32, ps_availqty Int32, ps_supplycost Decimal(15,2)) ORDER BY (ps_partkey, ps_suppkey);
CREATE TABLE tpch.orders (o_orderkey Int32, o_custkey Int32, o_orderdate Date, o_comment String) ORDER BY (o_orderkey);
CREATE TABLE tpch.lineitem (l_orderkey Int32, l_partkey Int32, l_suppkey Int32, l_linenumber Int32, l_quantity Decimal(15,2), l_extendedprice Decimal(15,2), l_discount Decimal(15,2), l_shipdate Date) ORDER BY (l_orderkey, l_linenumber);
-- query
SELECT nation, o_year, sum(amount) AS sum_profit FROM (
 SELECT n_name AS nation, extract(year FROM o_orderdate) AS o_year, l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity AS amount
 FROM tpch.part, tpch.supplier, tpch.lineitem, tpch.partsupp, tpch.orders, tpch.nation
 WHERE s_suppkey = l_suppkey AND ps_suppkey = l_suppkey AND ps_partkey = l_partkey AND p_partkey = l_partkey AND o_orderkey = l_orderkey AND s_nationkey = n_nationkey AND p_name LIKE '%green%'
 AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1994-01-01' + INTERVAL '1' YEAR AND l_discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01) AS profit
GROUP BY nation, o_year ORDER BY nation, o_year DESC;
