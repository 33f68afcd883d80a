import unittest

from rota import Shift, overtime, pay


def shift(kind, start, hours):
    return Shift(kind, f"{start:02}:00", f"{(start + hours) % 24:02}:00")


class Pay(unittest.TestCase):
    def test_short_shifts(self):
        for kind, hourly in ("day", 1400), ("night", 1750), ("weekend", 2100):
            for start in range(24):
                with self.subTest(kind=kind, start=start):
                    self.assertEqual(pay(shift(kind, start, 4)), 4 * hourly)

    def test_long_shifts_have_a_break(self):
        for start in range(24):
            with self.subTest(start=start):
                self.assertEqual(pay(shift("night", start, 8)), 13125)

    def test_overtime(self):
        for start in range(24):
            with self.subTest(start=start):
                self.assertEqual(overtime([shift("day", start, 9)] * 5), 300)
