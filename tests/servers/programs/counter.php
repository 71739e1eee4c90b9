<?php
session_start();
$_SESSION['visits'] = ($_SESSION['visits'] ?? 0) + 1;
echo json_encode([
    'visits' => $_SESSION['visits'],
    'worker' => getmypid(),
    'cached' => opcache_is_script_cached(__FILE__),
    'upload' => md5(file_get_contents('php://input')),
]);
