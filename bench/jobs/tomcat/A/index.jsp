<%@ page contentType="text/html; charset=UTF-8" session="false" %>
<%-- Scriptlets only. --%>
<ul>
<% int total = 0;
   for (int i = 1; i <= Integer.parseInt(request.getParameter("count")); i++) {
     total += i * i; %>
  <li><%= i %> squared is <%= i * i %></li>
<% } %>
</ul>
<p>total <%= total %></p>
