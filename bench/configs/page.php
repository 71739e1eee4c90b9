<?php
$page = '';
for ($row = 0; $row < 50; $row++) {
    $page .= '<li>' . md5("row $row") . "</li>\n";
}
header('Content-Length: ' . strlen($page));
echo $page;
