import pytest

from models.units import AREA, LENGTH, VOLUME, metres_per, parse_unit, si_factor

LABELS = {
    (LENGTH, 0.001): "mm|MM|Millimeters|Millimetre|Millimeter|Millimètres|Milímetros|Milimetry"
    "|Миллиметры|ミリメートル|毫米|밀리미터|autodesk.unit.unit:millimeters-1.0.1|[mm]",
    (LENGTH, 0.01): "cm|Zentimeter|Centimetri|Centymetry|Сантиметры",
    (LENGTH, 1.0): "m|Metre|Meter|Metres|Mètres|Metri|Meters and centimeters|Meter und Zentimeter"
    "|autodesk.unit.unit:metersCentimeters-1.0.0",
    (LENGTH, 0.3048): "ft|Feet|Foot|Feet and fractional inches|Fuß|Fuß und Zoll-Bruchteile"
    "|Pieds et pouces fractionnaires|autodesk.unit.unit:feetFractionalInches-1.0.0|Decimal feet",
    (LENGTH, 0.0254): "in|Inches|Fractional inches|Zoll|Pouces",
    (AREA, 1.0): "m²|m2|m^2|㎡|sq m|Square meters|Square Metre|SQUARE_METRE|Quadratmeter"
    "|Kvadratmeter|Vierkante meter|Mètres carrés|Metros cuadrados|Metri quadrati|Metri quadri"
    "|Metros quadrados|Metry kwadratowe|Metry čtvereční|Квадратные метры|平方メートル|平方米"
    "|제곱미터|Négyzetméter|autodesk.unit.unit:squareMeters-1.0.1",
    (AREA, 1e-6): "mm²|Square Millimetre|Quadratmillimeter",
    (AREA, 0.09290304): "SF|ft²|sq. ft.|Square feet|Square Foot|Quadratfuß|Pieds carrés",
    (VOLUME, 1.0): "m³|Cubic meters|Kubikmeter|Kubieke meter|Mètres cubes|Metros cúbicos|Metri cubi"
    "|Metry sześcienne|Кубические метры|立方メートル|세제곱미터|cu m",
    (VOLUME, 0.028316846592): "CF|ft³|Cubic feet|autodesk.unit.unit:cubicFeet-1.0.1",
    (VOLUME, 0.001): "L|Liters",
}


@pytest.mark.parametrize(("size", "labels"), LABELS.items())
def test_labels_in_any_language_have_their_size(size, labels):
    read = {label: parse_unit(label) for label in labels.split("|")}
    assert read == dict.fromkeys(read, pytest.approx(size))


@pytest.mark.parametrize(
    "label",
    ["", "none", "General", "Square meter kelvins per watt", "kg/m2", "Square", "m/s", None],
)
def test_other_labels_have_no_size(label):
    assert [si_factor(label, power) for power in (LENGTH, AREA, VOLUME)] == [None] * 3


def test_a_unit_of_another_dimension_is_not_used():
    assert si_factor("mm", AREA) is None
    assert metres_per("m²") is None
