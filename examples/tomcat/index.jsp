Tea costs <%= shop.Prices.tea() %> euros
