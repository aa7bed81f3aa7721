{{ config(materialized='table') }}
select item, sum(price) as total from {{ ref('sales') }} group by item
