select 'kept', * from orders union all select 'refused', * from rejects;
