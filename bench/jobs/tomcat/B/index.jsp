<%@ page contentType="text/html; charset=UTF-8" import="java.util.*" %>
<%-- A session, a bean, declarations and the expression language. --%>
<jsp:useBean id="stock" class="java.util.TreeMap" scope="session"/>
<%! static String label(int number) { return "part-" + Integer.toHexString(number * 2749); } %>
<% for (int i = 0; i < Integer.parseInt(request.getParameter("count")); i++) stock.put(label(i), i * 7 % 10); %>
<table>
<% for (Object entry : stock.entrySet()) {
     pageContext.setAttribute("entry", entry); %>
  <tr><td>${entry.key.toUpperCase()}</td><td>${entry.value gt 4 ? 'plenty' : entry.value * 1.5}</td></tr>
<% } %>
</table>
<p>total ${stock.values().stream().map(count -> count + 1).sum()} of ${param.count}</p>
