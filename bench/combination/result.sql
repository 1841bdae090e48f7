select order_id, status, ship_city, items from fact_order join dim_kind using (kind_sk);
