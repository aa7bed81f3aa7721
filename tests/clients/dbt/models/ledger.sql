{{ config(materialized='incremental', incremental_strategy='append') }}
select id, item from {{ ref('sales') }}
where {% if is_incremental() %} id > (select max(id) from {{ this }}) {% else %} id < 3 {% endif %}
